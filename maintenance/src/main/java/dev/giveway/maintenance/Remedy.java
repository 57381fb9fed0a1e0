package dev.giveway.maintenance;

import dev.giveway.storage.StoragePath;
import dev.giveway.timeline.InstantTime;
import java.util.ArrayList;
import java.util.List;

/** How to repair a {@link Finding}. */
public sealed interface Remedy {
  /**
   * Operations that Giveway can perform, in order.
   *
   * @param safe whether {@link Doctor#fix} applies them
   */
  record Repairs(List<Repair> steps, boolean safe) implements Remedy {
    /** The equivalent {@code giveway} commands. */
    public Commands toCommands() {
      return new Commands(steps.stream().map(Repair::toArguments).toList(), safe);
    }
  }

  /** One step of {@link Repairs}. */
  sealed interface Repair {
    /** The name of the equivalent command, then its arguments after the table. */
    List<String> toArguments();
  }

  /** Runs {@link Maintenance}. */
  record Maintain() implements Repair {
    @Override
    public List<String> toArguments() {
      return List.of("maintain");
    }
  }

  /** Adopts the table; with {@code forRepair}, servers do not begin to manage it. */
  record Adopt(boolean forRepair) implements Repair {
    @Override
    public List<String> toArguments() {
      return forRepair ? List.of("adopt", "--for-repair") : List.of("adopt");
    }
  }

  /** Releases the table. */
  record Release() implements Repair {
    @Override
    public List<String> toArguments() {
      return List.of("release");
    }
  }

  /** Rolls back and aborts {@code instant}. */
  record Abort(InstantTime instant) implements Repair {
    @Override
    public List<String> toArguments() {
      return List.of("abort", instant.value());
    }
  }

  /** Clusters {@code partition}, which is empty in an unpartitioned table. */
  record Cluster(String partition, boolean cancellable) implements Repair {
    @Override
    public List<String> toArguments() {
      List<String> arguments = new ArrayList<>(List.of("cluster"));
      if (!partition.isEmpty()) {
        arguments.add("--partition=" + partition);
      }
      if (!cancellable) {
        arguments.add("--no-cancel");
      }
      return List.copyOf(arguments);
    }
  }

  /** Sets the table's {@code retention} to the last {@code commitCount} writes. */
  record RetainCommits(int commitCount) implements Repair {
    @Override
    public List<String> toArguments() {
      return List.of("config", "retention=" + commitCount + "commits");
    }
  }

  /**
   * The command-line form of {@link Repairs}; see {@link Repairs#toCommands}. Each command is its
   * name, then the arguments after the table.
   *
   * @param safe whether {@link Doctor#fix} applies them
   */
  record Commands(List<List<String>> commands, boolean safe) implements Remedy {}

  /** Moving a file out of the table, which only an operator can decide. */
  record MoveAway(StoragePath file) implements Remedy {}

  /** Instructions for a repair that Giveway cannot perform. */
  record Manual(String steps) implements Remedy {}
}
