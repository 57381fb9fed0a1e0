/** Avro decoding that validates every length before it allocates. */
@NullMarked
package dev.giveway.internal.avro;

import org.jspecify.annotations.NullMarked;
