package dev.giveway.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.util.Throwables.getStackTrace;

import dev.giveway.Environment;
import dev.giveway.format.Setting;
import dev.giveway.format.Settings;
import dev.giveway.internal.layout.TablePaths;
import dev.giveway.lock.LockFactory;
import dev.giveway.lock.LockProvider;
import dev.giveway.lock.LockSecrets;
import dev.giveway.storage.Storage;
import dev.giveway.storage.StoragePath;
import dev.giveway.testkit.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LockSecretsTest extends TableScenario {
  private static final String SECRET = "hunter2";

  /** Serves one address, and quotes any other in its failure, as some drivers do. */
  public static final class PasswordLockFactory implements LockFactory {
    @Override
    public String scheme() {
      return "guarded";
    }

    @Override
    public LockProvider open(String address, Storage table, Duration lease, Environment clock) {
      return timeout -> {
        if (!address.equals("guarded://host?password=" + SECRET)) {
          throw new IllegalStateException("Login failed", new IOException(address));
        }
        return () -> {};
      };
    }
  }

  /** Creates a table with a password from the environment, and commits under that lock. */
  public static final class Writer {
    public static void main(String[] arguments) {
      try (Table table = Table.create(arguments[0], TextRows.DEFINITION)) {
        table.configure(Map.of("lock.provider", "guarded://host?password-env=LOCK_PASSWORD"));
        TextRows.insertRows(table, "ams", "a=1");
        System.out.println(TextRows.readRows(table));
      }
    }
  }

  @Test
  void passwordFromTheEnvironmentReachesTheLockAndNoFile(@TempDir Path directory)
      throws IOException {
    try (ChildJvm writer =
        ChildJvm.start(Map.of("LOCK_PASSWORD", SECRET), Writer.class, directory.toString())) {
      assertThat(writer.readLine()).isEqualTo("[a=1]");
    }
    try (Stream<Path> paths = Files.walk(directory)) {
      for (Path file : paths.filter(Files::isRegularFile).toList()) {
        assertThat(Files.readString(file, ISO_8859_1)).as("%s", file).doesNotContain(SECRET);
      }
    }
    try (Table withoutVariable = Table.open(directory.toString())) {
      assertThat(TextRows.readRows(withoutVariable)).containsExactly("a=1");
      assertThatThrownBy(() -> withoutVariable.beginWrite(Operation.INSERT))
          .hasMessageContaining("variable that password-env names is not set");
    }
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "guarded://host?password=hunter2",
        "guarded://etl:hunter2@host/locks",
        "guarded://host;user=etl;password=hunter2",
        "guarded://host?password-env=hunter2",
        "guarded://host?password-env=hunter2!",
        "hudi://a.Provider?a=b&hoodie.aws.secret.key=hunter2",
        "hudi://a.Provider?hoodie.aws.session.token=hunter2",
        "hudi://a.Provider?javax.jdo.option.ConnectionPassword=hunter2",
        "hudi://a.Provider?url=jdbc%3Amysql%3A%2F%2Fetl%3Ahunter2%40host",
        "jdbc:postgresql://host/locks?password=hunter2",
        "jdbc:mysql://etl:hunter2@host/locks"
      })
  void secretIsNeitherStoredNorRepeated(String address) {
    List<String> files = listAllFiles();

    Throwable failure = catchThrowable(() -> table.configure(Map.of("lock.provider", address)));

    assertThat(failure).hasMessageContaining("lock.provider");
    assertThat(getStackTrace(failure)).doesNotContain(SECRET);
    assertThat(listAllFiles()).isEqualTo(files);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "zookeeper://zk1:2181,zk2:2181/giveway/trips",
        "hudi://a.Provider?hoodie.write.lock.zookeeper.lock_key=trips&hoodie.write.lock.dynamodb.partition_key=trips",
        "hudi://a.Provider?hoodie.base.path=abfss://lake@account/trips",
        "hudi://a.Provider?hoodie.aws.secret.key-env=AWS_SECRET"
      })
  void addressWithoutASecretIsKeptAsItIs(String address) {
    assertThat(Settings.NONE.with(Setting.LOCK_PROVIDER, address).text(Setting.LOCK_PROVIDER))
        .isEqualTo(address);
  }

  @Test
  void storedPasswordStillWorksAndSpreadsNoFurther() {
    storeAddress("guarded://host?password=" + SECRET);

    TextRows.insertRows(table, "ams", "c=1");
    Settings settings = table.configure(Map.of("lock.timeout", "1m"));

    assertThat(
            List.of(
                settings,
                settings.text(Setting.LOCK_PROVIDER),
                settings.get(Setting.LOCK_PROVIDER),
                table.config()))
        .allSatisfy(
            shown -> assertThat(shown.toString()).contains("password=***").doesNotContain(SECRET));
    assertThat(listFilesWithSecret()).containsExactly(TablePaths.SETTINGS.value());

    table.configure(Map.of("lock.provider", "storage"));
    assertThat(listFilesWithSecret()).isEmpty();
  }

  @Test
  void maskedCopyThatSurvivesATruncationAsksForTheSecret() {
    storeAddress("guarded://host?password=" + SECRET);
    table.configure(Map.of("lock.timeout", "1m"));
    storage.delete(TablePaths.SETTINGS);

    Table truncated = startProcess("later").table();
    assertThatThrownBy(() -> truncated.beginWrite(Operation.INSERT))
        .hasMessageContainingAll("is masked", "KEY-env=VARIABLE");
  }

  @Test
  void failureOfTheLockDoesNotQuoteItsPassword() {
    storeAddress("guarded://other?password=" + SECRET);
    Throwable failure = catchThrowable(() -> table.beginWrite(Operation.INSERT));
    assertThat(getStackTrace(failure)).contains("Login failed").doesNotContain(SECRET);
  }

  @Test
  void variablesAreEncodedAndCanHoldAWholeAddress() {
    Map<String, String> variables = Map.of("PASSWORD", "a&b=c%", "URL", "redis://etl:pw1@host");
    LockSecrets parameter = new LockSecrets("redis://host?a=1&pin-env=PASSWORD", variables);
    LockSecrets whole = new LockSecrets("redis://?address-env=URL", variables);

    assertThat(parameter.applyToAddress(UnaryOperator.identity()))
        .isEqualTo("redis://host?a=1&pin=a%26b%3Dc%25");
    assertThat(parameter.maskMessage("bad a&b=c%")).isEqualTo("bad ***");
    assertThat(whole.applyToAddress(UnaryOperator.identity())).isEqualTo(variables.get("URL"));
    assertThat(whole.maskMessage("bad pw1")).isEqualTo("bad ***");
    assertThatThrownBy(() -> new LockSecrets("etcd://?address-env=URL", variables))
        .hasMessageContaining("must start with etcd://");
  }

  /** Writes the settings file as a release that accepted secrets did. */
  private void storeAddress(String address) {
    Map<String, String> values = new HashMap<>(table.settings().values());
    values.put("lock.provider", address);
    storage.put(TablePaths.SETTINGS, new Settings(values).encode());
  }

  private List<String> listFilesWithSecret() {
    return listAllFiles().stream()
        .filter(file ->
            new String(storage.read(StoragePath.of(file)).orElseThrow(), ISO_8859_1)
                .contains(SECRET))
        .toList();
  }
}
