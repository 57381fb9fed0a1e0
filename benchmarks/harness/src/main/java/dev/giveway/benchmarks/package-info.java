/** Describes the work, starts a JVM for each system, checks its output and prints the figures. */
@NullMarked
package dev.giveway.benchmarks;

import org.jspecify.annotations.NullMarked;
