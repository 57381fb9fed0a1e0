package dev.giveway.timeline;

import com.fasterxml.jackson.annotation.JsonValue;

/** What an instant does, by Hudi's name. It is no enum, since a later Hudi can add actions. */
public record Action(String name) {
  public static final Action COMMIT = new Action("commit");
  public static final Action DELTA_COMMIT = new Action("deltacommit");
  public static final Action REPLACE_COMMIT = new Action("replacecommit");
  public static final Action CLUSTERING = new Action("clustering");
  public static final Action COMPACTION = new Action("compaction");
  public static final Action LOG_COMPACTION = new Action("logcompaction");
  public static final Action CLEAN = new Action("clean");
  public static final Action ROLLBACK = new Action("rollback");
  public static final Action SAVEPOINT = new Action("savepoint");
  public static final Action RESTORE = new Action("restore");

  /** The action in the completed file's name: table services complete as commits. */
  public Action completesAs() {
    return switch (name) {
      case "clustering" -> REPLACE_COMMIT;
      case "compaction" -> COMMIT;
      case "logcompaction" -> DELTA_COMMIT;
      default -> this;
    };
  }

  /** Whether completing this action makes data files visible. */
  public boolean writesData() {
    Action completed = completesAs();
    return completed.equals(COMMIT)
        || completed.equals(REPLACE_COMMIT)
        || completed.equals(DELTA_COMMIT);
  }

  @JsonValue
  @Override
  public String toString() {
    return name;
  }
}
