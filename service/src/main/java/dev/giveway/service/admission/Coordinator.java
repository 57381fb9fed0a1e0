package dev.giveway.service.admission;

import dev.giveway.GivewayException;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.function.UnaryOperator;

/**
 * The shared state of the queues: settings, entries and semaphores. A process's entries and slots
 * are released when it dies. Implementations are thread-safe, and throw {@link GivewayException}
 * when they cannot be reached.
 */
public interface Coordinator extends AutoCloseable {
  /** For one process, with nothing stored. */
  static Coordinator inProcess() {
    return new LocalCoordinator();
  }

  /**
   * Opens an address such as {@code zookeeper://host:port/path}, or a local directory. With one,
   * each process has the limits to itself, and other processes can see and configure its queues.
   *
   * @param session how long a dead process keeps its slots
   */
  static Coordinator open(String address, Duration session) {
    if (!address.contains("://")) {
      return new DirectoryCoordinator(address);
    }
    for (CoordinatorFactory factory :
        ServiceLoader.load(CoordinatorFactory.class, CoordinatorFactory.class.getClassLoader())) {
      if (address.startsWith(factory.scheme() + "://")) {
        return factory.open(address, session);
      }
    }
    throw GivewayException.refused(
        "Nothing on the class path serves the coordinator "
            + address
            + ". Use a local directory or zookeeper://host:port/path.");
  }

  /** The stored settings, which are empty at first. */
  byte[] settings();

  /** Replaces the settings atomically. The change can be applied more than once. */
  void changeSettings(UnaryOperator<byte[]> change);

  /** Adds an entry. {@code name} is never reused. */
  Handle post(String name, byte[] content);

  /** The entries of the processes that compete with this one, its own among them, by name. */
  Map<String, byte[]> entries();

  /** The entries to show to an operator. */
  default Map<String, byte[]> visibleEntries() {
    return entries();
  }

  /** Takes one of a semaphore's slots, unless {@code limit} of them are held. */
  Optional<Handle> tryAcquire(String semaphore, int limit);

  @Override
  void close();

  /** An entry or a slot of this process. */
  interface Handle extends AutoCloseable {
    /** Whether it may expire for other processes. Once true it stays true. It does no I/O. */
    default boolean isLost() {
      return false;
    }

    /** Releases it. Call it once; it never throws. */
    @Override
    void close();
  }
}
