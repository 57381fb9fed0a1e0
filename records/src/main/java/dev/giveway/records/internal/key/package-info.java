/** Record keys and partition paths. */
@NullMarked
package dev.giveway.records.internal.key;

import org.jspecify.annotations.NullMarked;
