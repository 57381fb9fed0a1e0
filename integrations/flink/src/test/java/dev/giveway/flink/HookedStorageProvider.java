package dev.giveway.flink;

import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageProvider;
import dev.giveway.storage.Storages;
import dev.giveway.testkit.HookedStorage;
import java.util.Set;

/**
 * Serves {@code hooked:/directory}: a local table whose every storage call a test can see and fail.
 */
public final class HookedStorageProvider implements StorageProvider {
  static volatile HookedStorage.Hook before = (operation, path) -> {};

  @Override
  public Set<String> schemes() {
    return Set.of("hooked");
  }

  @Override
  public Storage open(String location) {
    HookedStorage storage =
        new HookedStorage(Storages.open(location.substring("hooked:".length())));
    storage.addBeforeHook((operation, path) -> before.on(operation, path));
    return storage;
  }
}
