package dev.giveway.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.giveway.internal.layout.TablePaths;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.junit.jupiter.api.Test;

class LockPasswordTest extends CliScenario {
  private static final String SECRET = "hunter2";
  private static final String ADDRESS = "redis://127.0.0.1?password=" + SECRET;

  @Test
  void noCommandPrintsAPasswordThatTheTableStores() throws IOException {
    createTrips("trips");
    Files.writeString(
        table.resolve(TablePaths.SETTINGS.value()),
        "\nlock.provider=" + ADDRESS + "\n",
        StandardOpenOption.APPEND);

    CommandResult config = run("config", table).assertExitCode(0);
    assertThat(config.out()).contains("password=***");
    assertThat(config.err()).contains("KEY-env=VARIABLE");
    for (CommandResult ran :
        List.of(
            config,
            run("config", table, "--json").assertExitCode(0),
            run("config", table, "--hudi-properties").assertExitCode(0),
            run("doctor", table),
            run("maintain", table, "--verbose"),
            run("ingest", table, writeTrips("ams", 1, 0, 1), "--verbose"),
            run("config", table, "lock.provider=" + ADDRESS),
            run("config", table, "redis://etl:" + SECRET + "@127.0.0.1"),
            run("config", table, "lock.provider", ADDRESS))) {
      assertThat(ran.out() + ran.err()).doesNotContain(SECRET);
    }
  }
}
