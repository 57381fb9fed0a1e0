/** The validated and partitioned input of one commit. */
@NullMarked
package dev.giveway.records.internal.batch;

import org.jspecify.annotations.NullMarked;
