package dev.giveway.lock;

import dev.giveway.Environment;
import dev.giveway.storage.Storage;
import dev.giveway.testkit.LeaseLockContract;
import dev.giveway.testkit.MemoryStorage;

class MemoryLeaseLockTest extends LeaseLockContract {
  @Override
  protected Storage newStorage() {
    return new MemoryStorage(Environment.system());
  }
}
