package dev.giveway.storage;

import dev.giveway.GivewayException;

/** A file that had to exist does not. A retry will not help. */
public final class MissingFileException extends GivewayException {
  private final StoragePath path;

  public MissingFileException(StoragePath path) {
    super(Code.FAILED, "The file " + path + " does not exist.");
    this.path = path;
  }

  public StoragePath path() {
    return path;
  }
}
