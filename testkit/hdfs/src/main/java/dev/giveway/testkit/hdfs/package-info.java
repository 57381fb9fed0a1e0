/** A real HDFS for tests. */
@NullMarked
package dev.giveway.testkit.hdfs;

import org.jspecify.annotations.NullMarked;
