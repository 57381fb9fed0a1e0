package dev.giveway.internal.parquet.read;

/** Some consecutive rows of a segment. */
public record RowRange(Segment segment, long from, int rowCount) {
  public boolean isWhole() {
    return rowCount == segment.rowCount();
  }

  /** Scales {@code segmentSize} by this range's fraction of the rows. */
  public long prorateSize(long segmentSize) {
    return (long) Math.ceil((double) segmentSize * rowCount / segment.rowCount());
  }
}
