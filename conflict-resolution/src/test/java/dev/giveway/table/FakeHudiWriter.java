package dev.giveway.table;

import dev.giveway.files.BaseFile;
import dev.giveway.files.DataFileName;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.internal.metadata.CommitMetadata;
import dev.giveway.internal.metadata.WriteStat;
import dev.giveway.timeline.Action;
import dev.giveway.timeline.InstantTime;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Map;

/** Simulates a Hudi writer: it writes its own timeline files and cancels nothing. */
public final class FakeHudiWriter {
  private final Table table;
  private final InstantTime time;

  /** Starts a heartbeat that is never renewed, and requests a commit. */
  public FakeHudiWriter(Table table) {
    this.table = table;
    this.time = nextTime();
    table.storage().put(TablePaths.getHeartbeatPath(time), new byte[0]);
    writeTimelineFile(time + ".commit.requested", new byte[0]);
  }

  public InstantTime time() {
    return time;
  }

  public void commit(BaseFile old, String... rows) {
    BaseFile file =
        TextRows.createFile(
                table.storage(), DataFileName.createBaseFilePath(old.group(), time), List.of(rows))
            .file();
    WriteStat stat =
        WriteStat.of(
            WrittenFile.rewritten(old, file.path(), file.bytes(), rows.length, rows.length, 0));
    writeTimelineFile(time + ".inflight", new byte[0]);
    writeTimelineFile(
        time + "_" + nextTime() + ".commit",
        new CommitMetadata("UPSERT", List.of(stat), Map.of(), Map.of()).encode(Action.COMMIT));
  }

  private InstantTime nextTime() {
    return table
        .timeline()
        .lastTime()
        .orElseThrow()
        .next(table.store().getEnvironment().now(), ZoneOffset.UTC);
  }

  private void writeTimelineFile(String name, byte[] content) {
    table.storage().put(table.config().getLayout().getTimelineDirectory().resolve(name), content);
  }
}
