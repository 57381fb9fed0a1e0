package dev.giveway.testkit;

import dev.giveway.storage.DiskSpace;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.time.Instant;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/**
 * Lets a test step in around storage calls. A hook runs on the calling thread and may block, throw
 * or run other code. Throwing before a call fails it; throwing after it loses the reply.
 *
 * <p>An operation is named after its {@link Storage} method. A {@code move} is reported with its
 * target, a {@code sync} once for each file, and a {@code deleteAll} as single deletes.
 */
public final class HookedStorage implements Storage {
  private final Storage delegate;
  private final List<Hook> beforeHooks = new CopyOnWriteArrayList<>();
  private final List<Hook> afterHooks = new CopyOnWriteArrayList<>();

  /** Observes one call. */
  @FunctionalInterface
  public interface Hook {
    void on(String operation, StoragePath path);
  }

  public HookedStorage(Storage delegate) {
    this.delegate = delegate;
  }

  /** Runs a hook before every call. */
  public void addBeforeHook(Hook hook) {
    beforeHooks.add(hook);
  }

  /** Runs a hook after every call that returns. */
  public void addAfterHook(Hook hook) {
    afterHooks.add(hook);
  }

  /** Runs an action before the next such operation on a path that contains the text. */
  public void onceBefore(String operation, String pathPart, Runnable action) {
    addBeforeHook(createOneShotHook(operation, pathPart, action));
  }

  /** Runs an action after the next such operation on a path that contains the text. */
  public void onceAfter(String operation, String pathPart, Runnable action) {
    addAfterHook(createOneShotHook(operation, pathPart, action));
  }

  /** Removes every hook. */
  public void clearHooks() {
    beforeHooks.clear();
    afterHooks.clear();
  }

  private static Hook createOneShotHook(
      String expectedOperation, String pathPart, Runnable action) {
    AtomicBoolean fired = new AtomicBoolean();
    return (operation, path) -> {
      if (operation.equals(expectedOperation)
          && path.value().contains(pathPart)
          && !fired.getAndSet(true)) {
        action.run();
      }
    };
  }

  @Override
  public String location() {
    return delegate.location();
  }

  @Override
  public Optional<byte[]> read(StoragePath file) {
    return callWithHooks("read", file, () -> delegate.read(file));
  }

  @Override
  public SeekableByteChannel open(StoragePath file) {
    return callWithHooks("open", file, () -> delegate.open(file));
  }

  @Override
  public Optional<FileStatus> stat(StoragePath file) {
    return callWithHooks("stat", file, () -> delegate.stat(file));
  }

  @Override
  public List<FileStatus> list(StoragePath directory) {
    return callWithHooks("list", directory, () -> delegate.list(directory));
  }

  @Override
  public List<String> names(StoragePath directory) {
    return callWithHooks("names", directory, () -> delegate.names(directory));
  }

  @Override
  public void put(StoragePath file, byte[] content) {
    runWithHooks("put", List.of(file), () -> delegate.put(file, content));
  }

  @Override
  public boolean createIfAbsent(StoragePath file, byte[] content) {
    return callWithHooks("createIfAbsent", file, () -> delegate.createIfAbsent(file, content));
  }

  @Override
  public OutputStream create(StoragePath file) {
    return callWithHooks("create", file, () -> delegate.create(file));
  }

  @Override
  public boolean move(StoragePath source, StoragePath target) {
    return callWithHooks("move", target, () -> delegate.move(source, target));
  }

  @Override
  public void delete(StoragePath file) {
    runWithHooks("delete", List.of(file), () -> delegate.delete(file));
  }

  @Override
  public void deleteFolder(StoragePath directory) {
    runWithHooks("deleteFolder", List.of(directory), () -> delegate.deleteFolder(directory));
  }

  @Override
  public int sweepTemporaries(StoragePath directory, Instant before) {
    return callWithHooks(
        "sweepTemporaries", directory, () -> delegate.sweepTemporaries(directory, before));
  }

  @Override
  public void sync(Collection<StoragePath> files) {
    runWithHooks("sync", files, () -> delegate.sync(files));
  }

  @Override
  public Optional<DiskSpace> getDiskSpace() {
    return delegate.getDiskSpace();
  }

  @Override
  public void close() {
    delegate.close();
  }

  private <T> T callWithHooks(String operation, StoragePath path, Supplier<T> body) {
    fireHooks(beforeHooks, operation, path);
    T result = body.get();
    fireHooks(afterHooks, operation, path);
    return result;
  }

  private void runWithHooks(String operation, Collection<StoragePath> paths, Runnable body) {
    paths.forEach(path -> fireHooks(beforeHooks, operation, path));
    body.run();
    paths.forEach(path -> fireHooks(afterHooks, operation, path));
  }

  private static void fireHooks(List<Hook> hooks, String operation, StoragePath path) {
    hooks.forEach(hook -> hook.on(operation, path));
  }
}
