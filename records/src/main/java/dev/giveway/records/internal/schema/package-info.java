/** Avro types, schema evolution and value conversion. */
@NullMarked
package dev.giveway.records.internal.schema;

import org.jspecify.annotations.NullMarked;
