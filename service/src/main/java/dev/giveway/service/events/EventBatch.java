package dev.giveway.service.events;

import dev.giveway.internal.util.Json;
import java.util.List;

/** Consecutive events of one table. A batch that is sent again has the same id and events. */
public record EventBatch(String id, String table, List<Event> events) {
  public String toJson() {
    return Json.toText(this);
  }
}
