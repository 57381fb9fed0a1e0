package dev.giveway.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

class HelpTest extends CliScenario {
  @Test
  void everyCommandHasExamplesThatParse() {
    for (String command : Main.createRunner().createParser(List.of()).getSubcommands().keySet()) {
      String help = runText(command, "--help");
      assertThat(help).as(command).contains("Examples:");
      List<String> examples =
          Pattern.compile("giveway ([^|)\\n]*)")
              .matcher(help.substring(help.indexOf("Examples:")))
              .results()
              .map(found -> found.group(1))
              .toList();
      assertThat(examples)
          .isNotEmpty()
          .allSatisfy(example -> {
            String[] arguments =
                Pattern.compile("'[^']*'|\\S+")
                    .matcher(example)
                    .results()
                    .map(word -> word.group())
                    .toArray(String[]::new);
            assertThat(
                    Main.createRunner()
                        .createParser(List.of(arguments))
                        .parseArgs(arguments)
                        .subcommand()
                        .commandSpec()
                        .name())
                .isEqualTo(command);
          });
    }
  }

  @Test
  void bashCompletesCommandsOptionsAndValues() throws IOException {
    Path script = writeFile("completion", runText("completion"));
    Map<String, String> cases =
        Map.of(
            "time",
            "timeline",
            "timeline t --hi",
            "--history",
            "timeline t --action clu",
            "clustering",
            "job att",
            "attempts");
    for (Map.Entry<String, String> typed : cases.entrySet()) {
      Process bash =
          new ProcessBuilder(
                  "bash",
                  "-c",
                  "source \"$0\"; COMP_LINE=$1; COMP_WORDS=($1); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _complete_giveway; echo ${COMPREPLY[@]}",
                  script.toString(),
                  "giveway " + typed.getKey())
              .start();
      assertThat(new String(bash.getInputStream().readAllBytes(), UTF_8).strip())
          .isEqualTo(typed.getValue());
    }
  }
}
