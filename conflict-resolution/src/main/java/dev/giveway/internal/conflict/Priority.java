package dev.giveway.internal.conflict;

/** The priority of an operation in a conflict. The lower value wins. */
public record Priority(int value) {
  public static final Priority INGESTION = new Priority(1);
  public static final Priority CLUSTERING = new Priority(2);

  public boolean outranks(Priority other) {
    return value < other.value;
  }
}
