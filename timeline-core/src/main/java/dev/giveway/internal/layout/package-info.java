/** The paths of a table's files, and what depends on the table version. */
@NullMarked
package dev.giveway.internal.layout;

import org.jspecify.annotations.NullMarked;
