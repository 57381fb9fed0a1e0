package dev.giveway.internal.commands;

import dev.giveway.clustering.Clustering;
import dev.giveway.storage.Storage;
import dev.giveway.storage.Storages;
import dev.giveway.table.Table;

/** Where commands run: in this process alone, or on an engine such as Spark. */
public interface ExecutionEngine {
  ExecutionEngine LOCAL = new ExecutionEngine() {};

  /** Opens the storage at {@code location}. The caller closes it. */
  default Storage openStorage(String location) {
    return Storages.open(location);
  }

  default Clustering createClustering(Table table) {
    return Clustering.on(table);
  }
}
