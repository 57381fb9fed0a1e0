package dev.giveway.clustering;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.Environment;
import dev.giveway.files.BaseFile;
import dev.giveway.files.FileGroupId;
import dev.giveway.files.WrittenFile;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.table.Table;
import dev.giveway.table.TextRows;
import dev.giveway.testkit.ChildJvm;
import dev.giveway.testkit.MemoryStorage;
import java.lang.reflect.Proxy;
import java.time.Instant;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.IntStream;
import org.apache.avro.Schema;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class HugePartitionTest {
  private static final int FILES = 700_000;

  /** Plans a partition whose files exist only in its listing, and prints each plan's inputs. */
  static final class Planning {
    public static void main(String[] arguments) {
      Storage memory = new MemoryStorage(Environment.system());
      Table small = Table.builder(memory).create(TextRows.DEFINITION);
      BaseFile real = TextRows.insertRows(small, "ams");
      Storage huge =
          (Storage)
              Proxy.newProxyInstance(
                  Storage.class.getClassLoader(),
                  new Class<?>[] {Storage.class},
                  (self, method, given) ->
                      method.getName().equals("list") && given[0].equals(real.path().parent())
                          ? listing(real)
                          : method.invoke(memory, given));
      PlanBuilder plans =
          Clustering.on(Table.builder(huge).open()).using(new UniformLayoutRewriter()).newPlan();
      Set<FileGroupId> planned = new HashSet<>();
      for (int i = 0; i < 2; i++) {
        planned.addAll(plans.schedule().orElseThrow().fileGroups());
        System.out.println(planned.size());
      }
    }

    private static List<FileStatus> listing(BaseFile real) {
      return IntStream.rangeClosed(0, FILES)
          .mapToObj(i ->
              i == 0
                  ? TablePaths.PARTITION_FILE
                  : new UUID(i, i) + "-0_0-0-0_" + real.time().previous() + ".parquet")
          .map(name ->
              new FileStatus(real.path().parent().resolve(name), 10_000, Instant.EPOCH, false))
          .toList();
    }
  }

  /** Reports the same layout for every file. */
  private static final class UniformLayoutRewriter implements Rewriter, Rewriter.Layout {
    @Override
    public void validate(RowOrder order, Schema schema) {}

    @Override
    public Layout inspect(Storage storage, BaseFile file) {
      return this;
    }

    @Override
    public List<WrittenFile> rewrite(RewriteTask task) {
      throw new UnsupportedOperationException();
    }

    @Override
    public long rows() {
      return 1;
    }

    @Override
    public boolean isOrderedBy(RowOrder order) {
      return false;
    }

    @Override
    public Optional<String> obstacleToUnion(Layout other) {
      return Optional.empty();
    }

    @Override
    public Layout union(Layout other) {
      return this;
    }
  }

  @Test
  void isPlannedInAFixedHeapAndEachCappedPlanTakesOtherFiles() {
    try (ChildJvm planner =
        ChildJvm.start(Map.of("JDK_JAVA_OPTIONS", "-Xmx512m"), Planning.class)) {
      assertThat(planner.readLine()).isEqualTo("2000");
      assertThat(planner.readLine()).isEqualTo("4000");
    }
  }
}
