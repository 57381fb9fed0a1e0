package dev.giveway.s3;

import dev.giveway.Environment;
import dev.giveway.storage.Storage;
import dev.giveway.testkit.StorageContract;
import org.junit.jupiter.api.AfterEach;

/** The contract on pages of two keys. It also shows that the fake behaves like a store. */
class FakeStoreTest extends StorageContract {
  private final FakeS3 s3 = new FakeS3();

  @Override
  protected Storage newStorage() {
    s3.pageSize = 2;
    return new S3Storage(
        S3Location.parse("s3://lake/trips"), s3.client().build(), null, Environment.system());
  }

  @Override
  protected int getRoundCount() {
    return 5;
  }

  @AfterEach
  void stopServer() {
    s3.close();
  }
}
