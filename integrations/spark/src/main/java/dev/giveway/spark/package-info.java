/** Clustering on Spark, from the API and by {@code spark-submit}. */
@NullMarked
package dev.giveway.spark;

import org.jspecify.annotations.NullMarked;
