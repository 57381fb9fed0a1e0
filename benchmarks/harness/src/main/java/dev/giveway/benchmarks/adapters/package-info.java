/** One class for each system. Each loads only on that system's class path. */
@NullMarked
package dev.giveway.benchmarks.adapters;

import org.jspecify.annotations.NullMarked;
