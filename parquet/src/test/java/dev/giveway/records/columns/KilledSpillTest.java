package dev.giveway.records.columns;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Progress;
import dev.giveway.internal.parquet.patch.FilePatch;
import dev.giveway.testkit.ChildJvm;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.Scanner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class KilledSpillTest {
  private static final int ROW_COUNT = 4000;

  @TempDir Path directory;

  /** Holds a patch open, and pauses a sort that has spilled until a line arrives. */
  public static final class PausingSort {
    public static void main(String[] arguments) throws IOException {
      RewriteSettings settings =
          RewriteSettings.defaults()
              .withSpillFolder(Path.of(arguments[0]))
              .withMemoryBytes(100_000)
              .withThreads(1);
      TestFiles files = new TestFiles();
      files.addFile(
          "required int64 id; optional binary text (STRING);",
          ROW_COUNT,
          (row, i) -> row.append("id", (long) -i).append("text", "row number " + i));
      Progress pauseAfterSpilling =
          (stage, done, total) -> {
            if (stage.equals("Sorting") && done == total) {
              System.out.println("spilled");
              new Scanner(System.in).nextLine();
            }
          };
      try (FilePatch patch = new FilePatch(settings)) {
        try (OutputStream out = patch.getScratchStorage().create(FilePatch.REPLACEMENTS)) {
          out.write(new byte[1000]);
        }
        List<ColumnRewriter.Output> outputs =
            new ColumnRewriter(settings)
                .rewrite(
                    files.storage,
                    files.inputs,
                    RowOrder.linear(List.of("id")),
                    files::nextOutput,
                    () -> {},
                    pauseAfterSpilling);
        System.out.println(files.read(outputs.get(0).path()).size());
      }
    }
  }

  @Test
  void killedProcessLeavesNoSpillAndALiveOneKeepsItsOwn() {
    try (ChildJvm killed = ChildJvm.start(PausingSort.class, directory.toString());
        ChildJvm live = ChildJvm.start(PausingSort.class, directory.toString())) {
      assertThat(killed.readLine()).isEqualTo("spilled");
      assertThat(live.readLine()).isEqualTo("spilled");

      killed.kill();
      live.writeLine("continue");

      assertThat(live.readLine()).isEqualTo(Integer.toString(ROW_COUNT));
      assertThat(directory).isEmptyDirectory();
    }
  }
}
