package dev.giveway.testkit;

import dev.giveway.Environment;
import dev.giveway.GivewayException;
import dev.giveway.storage.FileStatus;
import dev.giveway.storage.MissingFileException;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StorageException;
import dev.giveway.storage.StoragePath;
import java.io.ByteArrayOutputStream;
import java.io.OutputStream;
import java.nio.channels.SeekableByteChannel;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.apache.commons.compress.utils.SeekableInMemoryByteChannel;

/** A table in memory. As on a disk, a directory stays when its last file goes. */
public final class MemoryStorage implements Storage {
  private final Environment environment;

  /** Each directory's children by name. Guarded by this object. */
  private final Map<StoragePath, Map<String, Node>> directories = new HashMap<>();

  private static final class Node {
    final FileStatus status;
    final byte[] content;

    Node(FileStatus status, byte[] content) {
      this.status = status;
      this.content = content;
    }
  }

  /** Modification times come from the environment's wall clock. */
  public MemoryStorage(Environment environment) {
    this.environment = environment;
  }

  @Override
  public String location() {
    return "memory:/table";
  }

  @Override
  public Optional<byte[]> read(StoragePath file) {
    return findNode(file).map(node -> node.content.clone());
  }

  @Override
  public SeekableByteChannel open(StoragePath file) {
    return new SeekableInMemoryByteChannel(
        read(file).orElseThrow(() -> new MissingFileException(file)));
  }

  @Override
  public Optional<FileStatus> stat(StoragePath file) {
    return findNode(file).map(node -> node.status);
  }

  @Override
  public synchronized List<FileStatus> list(StoragePath directory) {
    Collection<Node> nodes = getChildren(directory).values();
    List<FileStatus> listing = new ArrayList<>(nodes.size());
    nodes.forEach(node -> listing.add(node.status));
    return listing;
  }

  @Override
  public synchronized List<String> names(StoragePath directory) {
    return new ArrayList<>(getChildren(directory).keySet());
  }

  @Override
  public void put(StoragePath file, byte[] content) {
    storeFile(file, content.clone(), environment.now());
  }

  @Override
  public boolean createIfAbsent(StoragePath file, byte[] content) {
    Instant now = environment.now();
    synchronized (this) {
      if (findNode(file).isPresent()) {
        return false;
      }
      storeFile(file, content.clone(), now);
      return true;
    }
  }

  @Override
  public OutputStream create(StoragePath file) {
    if (!createIfAbsent(file, new byte[0])) {
      throw new StorageException("Could not create " + file + ": it exists.", null);
    }
    return new ByteArrayOutputStream() {
      @Override
      public void close() {
        Instant now = environment.now();
        synchronized (MemoryStorage.this) {
          // As on a disk, closing does not bring back a file that was deleted while open.
          if (findNode(file).isPresent()) {
            storeFile(file, toByteArray(), now);
          }
        }
      }
    };
  }

  @Override
  public synchronized boolean move(StoragePath source, StoragePath target) {
    Optional<Node> found = findNode(source);
    found.ifPresent(node -> {
      delete(source);
      storeFile(target, node.content, node.status.modified());
    });
    return found.isPresent();
  }

  @Override
  public synchronized void delete(StoragePath file) {
    if (findNode(file).isPresent() && !directories.containsKey(file)) {
      getChildren(file.parent()).remove(file.name());
    }
  }

  @Override
  public synchronized void deleteFolder(StoragePath directory) {
    if (directory.isRoot()) {
      throw GivewayException.refused("The root directory of " + location() + " cannot be deleted.");
    }
    list(directory).forEach(child -> deleteFolder(child.path()));
    directories.remove(directory);
    delete(directory);
  }

  @Override
  public void sync(Collection<StoragePath> files) {}

  private synchronized Optional<Node> findNode(StoragePath file) {
    return Optional.ofNullable(getChildren(file.parent()).get(file.name()));
  }

  private Map<String, Node> getChildren(StoragePath directory) {
    return directories.getOrDefault(directory, Map.of());
  }

  private synchronized void storeFile(StoragePath file, byte[] content, Instant modified) {
    if (directories.containsKey(file)) {
      throw new StorageException("Could not write " + file + ": it is a folder.", null);
    }
    addNode(new Node(new FileStatus(file, content.length, modified, false), content));
  }

  private void addNode(Node node) {
    StoragePath directory = node.status.path().parent();
    if (!directories.containsKey(directory) && !directory.isRoot()) {
      if (findNode(directory).isPresent()) {
        throw new StorageException("Could not write below " + directory + ": it is a file.", null);
      }
      addNode(new Node(new FileStatus(directory, 0, Instant.EPOCH, true), new byte[0]));
    }
    directories
        .computeIfAbsent(directory, key -> new TreeMap<>())
        .put(node.status.path().name(), node);
  }
}
