/** Chooses between the versions of one record key. */
@NullMarked
package dev.giveway.records.internal.merge;

import org.jspecify.annotations.NullMarked;
