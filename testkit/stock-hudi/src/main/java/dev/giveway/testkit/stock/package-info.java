/** Real Spark with Hudi, in processes that the tests start on loopback. */
@NullMarked
package dev.giveway.testkit.stock;

import org.jspecify.annotations.NullMarked;
