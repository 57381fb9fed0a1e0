/** Archival of old instants. */
@NullMarked
package dev.giveway.maintenance.internal.archive;

import org.jspecify.annotations.NullMarked;
