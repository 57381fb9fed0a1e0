/** The timed work, as it runs in a system's JVM. It needs nothing but the JDK. */
@NullMarked
package dev.giveway.benchmarks.trial;

import org.jspecify.annotations.NullMarked;
