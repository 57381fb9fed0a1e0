/** Keeping a table healthy: recovery, cleaning and archival. Start at {@link Maintenance}. */
@NullMarked
package dev.giveway.maintenance;

import org.jspecify.annotations.NullMarked;
