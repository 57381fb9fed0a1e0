/**
 * Opening a table, writing to it, and cancelling the plans that conflict with a write. Start at
 * {@link Table}.
 */
@NullMarked
package dev.giveway.table;

import org.jspecify.annotations.NullMarked;
