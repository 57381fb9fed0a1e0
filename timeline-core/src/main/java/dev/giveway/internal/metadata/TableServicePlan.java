package dev.giveway.internal.metadata;

import dev.giveway.timeline.Action;

/** The content of a table service's requested file: what its instant will do. */
public sealed interface TableServicePlan permits CleanPlan, ClusteringPlanMetadata, RollbackPlan {
  /** The action of the requested instant. */
  Action getAction();

  /** Encodes the requested file, whose paths are absolute URIs under {@code tableLocation}. */
  byte[] encode(String tableLocation);
}
