package dev.giveway.service.internal.publishers;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.service.events.EventBatch;
import dev.giveway.service.events.Publisher;
import dev.giveway.service.publishers.PublisherFactory;
import dev.giveway.service.support.Values;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.FileLock;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;

/** Appends events to a local file of JSON Lines. The file can be rotated between batches. */
public final class FilePublishers implements PublisherFactory {
  private static final Setting<String> PATH =
      Publishers.createTextSetting("path", "", "The file to append to.");

  @Override
  public String type() {
    return "file";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(PATH);
  }

  @Override
  public Publisher create(Values values) {
    if (values.get(PATH).startsWith("~")) {
      throw GivewayException.refused(
          "Its path starts with ~, which only a shell expands: "
              + values.get(PATH)
              + ". Use an absolute path.");
    }
    try {
      Path path = Path.of(Publishers.getRequired(values, PATH)).toAbsolutePath();
      return batch -> appendBatch(path, batch);
    } catch (InvalidPathException e) {
      throw GivewayException.refused("Bad value for path: " + e.getReason() + ".");
    }
  }

  private static void appendBatch(Path path, EventBatch batch) throws IOException {
    String lines =
        batch.events().stream().map(event -> event.toJson() + "\n").collect(Collectors.joining());
    Files.createDirectories(path.resolve("..").normalize());
    try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw");
        FileLock lock = file.getChannel().lock()) {
      // A crash can have truncated the last line, and the next must not join it.
      file.seek(Math.max(0, file.length() - 1));
      boolean truncated = file.length() > 0 && file.read() != '\n';
      file.write(((truncated ? "\n" : "") + lines).getBytes(UTF_8));
      file.getFD().sync();
    }
  }
}
