package dev.giveway.testkit.interop;

import dev.giveway.storage.LocalStorage;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.storage.StorageProvider;
import dev.giveway.testkit.stock.Gate;
import java.io.File;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Set;

/**
 * Local tables under {@code faulty://local/path}, where the first process to create a data file can
 * be made to fail or stall. Files beside the table's directory steer it, so it works in executors.
 */
public final class FaultyStores implements StorageProvider {
  static final String PREFIX = "faulty://local";

  /** What a test asks for, and how far the chosen writer has come. */
  enum Signal {
    /** Throw once a whole file is written. */
    FAIL,
    FAILED,
    /** Stall before creating a file and again after closing it, deaf to interrupts. */
    STALL,
    BEFORE_CREATE,
    AFTER_CLOSE;

    File of(Object table) {
      return new File(table + "." + this);
    }
  }

  @Override
  public Set<String> schemes() {
    return Set.of("faulty");
  }

  @Override
  public Storage open(String location) {
    String table = location.substring(PREFIX.length());
    Storage real = new LocalStorage(Path.of(table));
    return (Storage)
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Storage.class},
            (self, method, arguments) -> {
              try {
                return switch (method.getName()) {
                  case "location" -> location;
                  case "create" -> create(real, table, (StoragePath) arguments[0]);
                  default -> method.invoke(real, arguments);
                };
              } catch (InvocationTargetException e) {
                throw e.getCause();
              }
            });
  }

  private static OutputStream create(Storage real, String table, StoragePath file) {
    boolean stalls = Signal.STALL.of(table).renameTo(Signal.BEFORE_CREATE.of(table));
    if (stalls) {
      stallWhile(Signal.BEFORE_CREATE.of(table));
    }
    return new FilterOutputStream(real.create(file)) {
      private boolean closed;

      @Override
      public void close() throws IOException {
        super.close();
        if (Signal.FAIL.of(table).renameTo(Signal.FAILED.of(table))) {
          throw new IOException("The disk has gone");
        } else if (stalls && !closed) {
          closed = true;
          Files.createFile(Signal.AFTER_CLOSE.of(table).toPath());
          stallWhile(Signal.AFTER_CLOSE.of(table));
        }
      }
    };
  }

  private static void stallWhile(File signal) {
    Gate.waitUntil(() -> !Thread.interrupted() && !signal.exists(), "the test to delete " + signal);
  }
}
