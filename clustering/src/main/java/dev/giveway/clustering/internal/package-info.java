/** What Giveway's other modules need of clustering. Not for use outside Giveway. */
@NullMarked
package dev.giveway.clustering.internal;

import org.jspecify.annotations.NullMarked;
