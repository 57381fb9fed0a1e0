package dev.giveway.table;

import dev.giveway.timeline.Action;

/** What a write does. The names are Hudi's. */
public enum Operation {
  /** Adds new file groups. */
  INSERT,
  UPSERT,
  DELETE,
  /** Replaces every partition that it declares or adds a file to. */
  INSERT_OVERWRITE,
  /** Replaces the whole table. */
  INSERT_OVERWRITE_TABLE,
  /** Empties every partition that it declares. */
  DELETE_PARTITION;

  boolean replacesFileGroups() {
    return this == INSERT_OVERWRITE || this == INSERT_OVERWRITE_TABLE || this == DELETE_PARTITION;
  }

  Action getAction() {
    return replacesFileGroups() ? Action.REPLACE_COMMIT : Action.COMMIT;
  }
}
