package dev.giveway.simulator;

import dev.giveway.table.Operation;
import java.util.Map;
import java.util.SortedMap;

/**
 * The intended change to one partition's rows, in terms of the reference model.
 *
 * @param rows values by key; a delete uses only the keys
 */
record Change(Operation operation, String partition, SortedMap<String, String> rows) {
  /** Applies this to a model whose keys are {@code partition/key}. */
  void applyTo(Map<String, String> model) {
    if (operation == Operation.INSERT_OVERWRITE || operation == Operation.DELETE_PARTITION) {
      model.keySet().removeIf(key -> key.startsWith(partition + "/"));
    }
    rows.forEach((key, value) ->
        model.compute(
            partition + "/" + key, (_, old) -> operation == Operation.DELETE ? null : value));
  }
}
