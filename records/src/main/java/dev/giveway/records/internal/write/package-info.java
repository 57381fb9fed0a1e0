/** Looks up record keys and writes base files. */
@NullMarked
package dev.giveway.records.internal.write;

import org.jspecify.annotations.NullMarked;
