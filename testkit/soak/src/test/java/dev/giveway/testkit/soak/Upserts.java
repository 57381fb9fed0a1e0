package dev.giveway.testkit.soak;

import dev.giveway.Environment;
import dev.giveway.internal.timeline.ArchivedInstant;
import dev.giveway.internal.timeline.ArchivedTimeline;
import dev.giveway.records.Input;
import dev.giveway.records.TableWriter;
import dev.giveway.records.WriteResult;
import dev.giveway.storage.MissingFileException;
import dev.giveway.table.ConflictException;
import dev.giveway.table.StaleSnapshotException;
import dev.giveway.table.Table;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.TableInstant;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * One writer's commits. Each changes keys that all writers share, adds a key of its own, and
 * changes for the last time the key that its writer added to that partition before. So every commit
 * leaves an update that nothing overwrites, and a loss at any time is still there to see at the
 * end.
 */
final class Upserts {
  private static final int SHARED_KEYS_PER_PARTITION = 20;

  /** S3 gives a heartbeat's time in whole seconds. */
  private static final Duration SURELY_ALIVE = Trips.HEARTBEAT_TIMEOUT.minusSeconds(1);

  private final Table table;
  private final String name;
  private final Random random;
  private final Map<Integer, String> lastAdded = new HashMap<>();
  private int count;

  Upserts(Table table, String name, Random random) {
    this.table = table;
    this.name = name;
    this.random = random;
  }

  void next() {
    String author = name + "." + count++;
    Set<String> keys = new TreeSet<>();
    int partition = random.nextInt(Trips.PARTITIONS);
    keys.add(Trips.key(partition, author));
    Optional.ofNullable(lastAdded.put(partition, Trips.key(partition, author)))
        .ifPresent(keys::add);
    keys.add(sharedKey(partition));
    if (random.nextInt(4) == 0) {
      keys.add(sharedKey(random.nextInt(Trips.PARTITIONS)));
    }
    Event.BEGAN.send(author, String.join(" ", keys));
    Input rows = Trips.rows(author, keys);
    WriteResult result = tryOnce(rows).orElseGet(() -> TableWriter.on(table).upsert(rows));
    Event.ACKNOWLEDGED.send(author, result.time().orElseThrow());
    result.cancelledPlans().forEach(plan -> Event.COUNT.send("plans cancelled by a write"));
  }

  private String sharedKey(int partition) {
    return Trips.key(partition, "shared" + random.nextInt(SHARED_KEYS_PER_PARTITION));
  }

  /**
   * The writer's own retries would hide a service that fails a declared write, so the first attempt
   * goes without them.
   */
  private Optional<WriteResult> tryOnce(Input rows) {
    AtomicBoolean declared = new AtomicBoolean();
    Duration began = Environment.system().elapsed();
    try {
      return Optional.of(
          TableWriter.on(table)
              .maxAttempts(1)
              .progress((stage, done, total) -> {
                if (stage.equals("Writing files")) {
                  declared.set(true);
                }
              })
              .upsert(rows));
    } catch (ConflictException | StaleSnapshotException | MissingFileException lost) {
      boolean alive = Environment.system().elapsed().minus(began).compareTo(SURELY_ALIVE) < 0;
      if (!alive) {
        Event.COUNT.send("first attempts lost after a stall");
      } else if (lost instanceof ConflictException conflict && isAnotherWrite(conflict)) {
        Event.COUNT.send("first attempts lost to another writer");
      } else if (declared.get()) {
        throw new IllegalStateException("A table service failed a declared write", lost);
      } else {
        Event.COUNT.send("first attempts overtaken before declaring");
      }
      return Optional.empty();
    }
  }

  private boolean isAnotherWrite(ConflictException conflict) {
    return table
        .timeline()
        .find(conflict.rival())
        .filter(TableInstant::isCommit)
        .map(TableInstant::action)
        .or(() ->
            new ArchivedTimeline(table.store())
                .findInstant(conflict.rival())
                .map(ArchivedInstant::action))
        .filter(Action.COMMIT::equals)
        .isPresent();
  }
}
