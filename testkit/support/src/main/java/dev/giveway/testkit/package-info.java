/** Fakes, contract suites and sample tables for tests. */
@NullMarked
package dev.giveway.testkit;

import org.jspecify.annotations.NullMarked;
