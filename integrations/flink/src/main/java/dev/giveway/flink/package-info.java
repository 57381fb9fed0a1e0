/** An exactly-once Flink sink: {@link dev.giveway.flink.GivewaySink}, and its SQL connector. */
@NullMarked
package dev.giveway.flink;

import org.jspecify.annotations.NullMarked;
