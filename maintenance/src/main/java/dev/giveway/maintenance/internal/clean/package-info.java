/** Cleaning of superseded file versions and of orphan files. */
@NullMarked
package dev.giveway.maintenance.internal.clean;

import org.jspecify.annotations.NullMarked;
