package dev.giveway.benchmarks;

import org.apache.avro.Schema;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

/** The least that a command line for Hudi's files must start: picocli and Avro. */
@Command(name = "bare", mixinStandardHelpOptions = true)
public final class BareProgram implements Runnable {
  @Parameters private String name;

  public static void main(String[] arguments) {
    System.exit(new CommandLine(new BareProgram()).execute(arguments));
  }

  @Override
  public void run() {
    System.out.println(
        new Schema.Parser().parse("{\"type\":\"record\",\"name\":\"" + name + "\",\"fields\":[]}"));
  }
}
