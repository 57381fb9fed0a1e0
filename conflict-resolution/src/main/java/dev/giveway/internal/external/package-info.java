/**
 * The protocol for Hudi's own writers and clustering jobs, which write their own timeline files.
 */
@NullMarked
package dev.giveway.internal.external;

import org.jspecify.annotations.NullMarked;
