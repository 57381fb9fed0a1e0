/** The numbered entries that order every change to a table. */
@NullMarked
package dev.giveway.internal.journal;

import org.jspecify.annotations.NullMarked;
