package dev.giveway.table;

import dev.giveway.files.BaseFile;
import dev.giveway.storage.StoragePath;
import dev.giveway.testkit.HookedStorage;
import dev.giveway.testkit.ManualEnvironment;
import dev.giveway.testkit.MemoryStorage;
import dev.giveway.timeline.InstantTime;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.util.List;

/** A table in memory with two file groups, and a way to open it as further processes. */
public abstract class TableScenario {
  protected static final Duration PAST_HEARTBEAT = Duration.ofMinutes(3);
  protected static final Duration PAST_HUDI_HEARTBEAT = Duration.ofMinutes(11);
  protected static final Duration PAST_GRACE = Duration.ofMinutes(11);

  protected final ManualEnvironment clock = new ManualEnvironment(7);
  protected final MemoryStorage storage = new MemoryStorage(clock);
  protected final Table table =
      Table.builder(storage)
          .environment(clock)
          .housekeeping(Housekeeping.NONE)
          .create(TextRows.DEFINITION);
  protected final BaseFile first = TextRows.insertRows(table, "ams", "a=1");
  protected final BaseFile second = TextRows.insertRows(table, "ams", "b=1");

  /** Another process, whose timers can be stopped and whose storage calls can be hooked. */
  public record Process(ManualEnvironment environment, HookedStorage storage, Table table) {}

  protected Process startProcess(String name) {
    ManualEnvironment environment = clock.createProcess(name);
    HookedStorage hooked = new HookedStorage(storage);
    return new Process(
        environment,
        hooked,
        Table.builder(hooked).environment(environment).housekeeping(Housekeeping.NONE).open());
  }

  protected TableInstant getInstant(InstantTime time) {
    return table.timeline().find(time).orElseThrow();
  }

  protected List<String> readRows() {
    return TextRows.readRows(table);
  }

  protected List<String> listAllFiles() {
    return TextRows.listFilesRecursively(storage, StoragePath.ROOT);
  }

  /** The names of an instant's files in the timeline directory, without its time. */
  protected List<String> listTimelineFiles(InstantTime time) {
    return storage.names(table.config().getLayout().getTimelineDirectory()).stream()
        .filter(name -> name.startsWith(time.value()))
        .map(name -> name.substring(name.indexOf('.') + 1))
        .sorted()
        .toList();
  }

  protected StoragePath getTimelinePath(String name) {
    return table.config().getLayout().getTimelineDirectory().resolve(name);
  }

  protected List<Recovery.Kind> runRecovery() {
    return Recovery.on(table).runSteps(step -> true).stream().map(Recovery.Step::kind).toList();
  }
}
