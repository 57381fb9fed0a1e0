package dev.giveway.cli;

import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageProvider;
import dev.giveway.storage.Storages;
import dev.giveway.testkit.HookedStorage;
import java.nio.file.Path;
import java.util.Set;
import java.util.function.Consumer;

/** Serves {@code hooked:/directory} from local disk, so that a test can intercept storage calls. */
public final class HookedTables implements StorageProvider {
  private static volatile Consumer<HookedStorage> hooks = storage -> {};

  /** Returns the table location on which commands trigger the hooks. */
  static String registerHooks(Path table, Consumer<HookedStorage> setUp) {
    hooks = setUp;
    return "hooked:" + table;
  }

  @Override
  public Set<String> schemes() {
    return Set.of("hooked");
  }

  @Override
  public Storage open(String location) {
    HookedStorage storage =
        new HookedStorage(Storages.open(location.substring("hooked:".length())));
    hooks.accept(storage);
    return storage;
  }
}
