/**
 * Merging and sorting small files, in plans that writers can cancel. Start at {@link Clustering}.
 */
@NullMarked
package dev.giveway.clustering;

import org.jspecify.annotations.NullMarked;
