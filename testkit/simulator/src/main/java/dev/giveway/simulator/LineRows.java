package dev.giveway.simulator;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import dev.giveway.clustering.RewriteTask;
import dev.giveway.clustering.Rewriter;
import dev.giveway.files.BaseFile;
import dev.giveway.files.WrittenFile;
import dev.giveway.journal.CommitUnknownException;
import dev.giveway.records.columns.RowOrder;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.table.ConflictException;
import dev.giveway.table.Operation;
import dev.giveway.table.Table;
import dev.giveway.table.Write;
import dev.giveway.timeline.InstantTime;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.avro.Schema;

/** Rows as {@code key=value} lines, written through the public API as an engine would. */
final class LineRows implements RowFormat, Rewriter {
  @Override
  public List<Map.Entry<String, String>> read(Storage storage, StoragePath file) {
    return new String(storage.read(file).orElseThrow(() -> new MissingFileException(file)), UTF_8)
        .lines()
        .map(line ->
            Map.entry(line.substring(0, line.indexOf('=')), line.substring(line.indexOf('=') + 1)))
        .toList();
  }

  static WrittenFile writeRows(
      Storage storage, StoragePath path, Collection<Map.Entry<String, String>> rows) {
    byte[] content =
        rows.stream()
            .map(row -> row.getKey() + "=" + row.getValue() + "\n")
            .collect(Collectors.joining())
            .getBytes(UTF_8);
    storage.put(path, content);
    return WrittenFile.created(path, content.length, rows.size());
  }

  @Override
  public Optional<InstantTime> commit(Table table, Change change, InvariantChecker checker) {
    try (Write write = table.beginWrite(change.operation())) {
      boolean declared = false;
      try {
        Map<BaseFile, Map<String, String>> touched = declareChange(table, write, change);
        declared = true;
        writeFiles(table, write, change, touched);
        return Optional.of(write.commit().time());
      } catch (CommitUnknownException e) {
        throw e;
      } catch (GivewayException e) {
        checker.onWriteFailed(write.instant(), e, declared);
        if (e instanceof ConflictException && change.rows().size() % 2 == 0) {
          write.abandon();
        }
        throw e;
      }
    }
  }

  /** Finds and declares the files that hold the change's keys, and returns their rows. */
  private Map<BaseFile, Map<String, String>> declareChange(
      Table table, Write write, Change change) {
    Map<BaseFile, Map<String, String>> touched = new LinkedHashMap<>();
    if (change.operation() == Operation.UPSERT || change.operation() == Operation.DELETE) {
      for (BaseFile file : write.snapshot().files(change.partition())) {
        Map<String, String> rows =
            read(table.storage(), file.path()).stream()
                .collect(
                    Collectors.toMap(
                        Map.Entry::getKey, Map.Entry::getValue, (a, b) -> b, TreeMap::new));
        if (!Collections.disjoint(rows.keySet(), change.rows().keySet())) {
          touched.put(file, rows);
        }
      }
      write.declare(touched.keySet().stream().map(BaseFile::group).toList());
    } else if (change.operation() != Operation.INSERT) {
      write.declarePartitions(List.of(change.partition()));
    }
    return touched;
  }

  private void writeFiles(
      Table table, Write write, Change change, Map<BaseFile, Map<String, String>> touched) {
    boolean deletes = change.operation() == Operation.DELETE;
    Map<String, String> absent = new TreeMap<>(change.rows());
    touched.forEach((old, rows) -> {
      absent.keySet().removeAll(rows.keySet());
      change
          .rows()
          .forEach(
              (key, value) -> rows.computeIfPresent(key, (_, before) -> deletes ? null : value));
      BaseFile file =
          writeRows(table.storage(), write.newVersion(old.group()), rows.entrySet()).file();
      write.add(WrittenFile.rewritten(old, file.path(), file.bytes(), rows.size(), 0, 0));
    });
    if (!deletes && !absent.isEmpty()) {
      write.add(writeRows(table.storage(), write.newFile(change.partition()), absent.entrySet()));
    }
    if ((deletes || change.operation() == Operation.UPSERT) && !absent.isEmpty()) {
      write.require((commit, files) -> {
        if (files.stream()
            .map(WrittenFile::file)
            .filter(file -> file.group().partition().equals(change.partition()))
            .flatMap(file -> read(table.storage(), file.path()).stream())
            .anyMatch(row -> absent.containsKey(row.getKey()))) {
          throw new ConflictException(write.instant(), commit, "it added the same key");
        }
      });
    }
  }

  @Override
  public Rewriter rewriter() {
    return this;
  }

  @Override
  public void validate(RowOrder order, Schema schema) {
    throw GivewayException.refused("Text rows are not sorted.");
  }

  @Override
  public Layout inspect(Storage storage, BaseFile file) {
    return new Lines(read(storage, file.path()).size());
  }

  @Override
  public List<WrittenFile> rewrite(RewriteTask task) {
    List<Map.Entry<String, String>> rows =
        task.inputs().stream().flatMap(file -> read(task.storage(), file.path()).stream()).toList();
    task.checkCancelled().run();
    return List.of(writeRows(task.storage(), task.nextFile().get(), rows));
  }

  private record Lines(long rows) implements Layout {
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
      return new Lines(rows + other.rows());
    }
  }
}
