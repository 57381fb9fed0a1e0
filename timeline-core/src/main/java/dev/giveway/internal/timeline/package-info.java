/** One table's active and archived timeline on storage: lock-free reads, and transactions. */
@NullMarked
package dev.giveway.internal.timeline;

import org.jspecify.annotations.NullMarked;
