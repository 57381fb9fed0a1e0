package dev.giveway.service.internal.publishers;

import dev.giveway.GivewayException;
import dev.giveway.format.Setting;
import dev.giveway.service.events.Event;
import dev.giveway.service.events.EventBatch;
import dev.giveway.service.events.Publisher;
import dev.giveway.service.publishers.PublisherFactory;
import dev.giveway.service.support.Values;
import jakarta.jms.Connection;
import jakarta.jms.ConnectionFactory;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import jakarta.jms.TextMessage;
import java.util.Hashtable;
import java.util.List;
import java.util.Map;
import javax.naming.Context;
import javax.naming.NamingException;
import javax.naming.spi.InitialContextFactory;

/**
 * Sends each event as a persistent text message, a batch in one transaction. JNDI finds the broker.
 */
public final class JmsPublishers implements PublisherFactory {
  private static final Setting<String> CONTEXT =
      Publishers.createTextSetting(
          "context-factory", "", "The class of the provider's JNDI context factory.");
  private static final Setting<String> FACTORY =
      Publishers.createTextSetting(
          "connection-factory", "ConnectionFactory", "The connection factory's JNDI name.");
  private static final Setting<String> QUEUE =
      Publishers.createTextSetting("queue", "", "The queue to send to.");
  private static final Setting<String> TOPIC =
      Publishers.createTextSetting("topic", "", "The topic to send to.");

  @Override
  public String type() {
    return "jms";
  }

  @Override
  public List<Setting<?>> settings() {
    return List.of(
        Publishers.URL, CONTEXT, FACTORY, QUEUE, TOPIC, Publishers.USER, Publishers.PASSWORD);
  }

  @Override
  public Publisher create(Values values) {
    Publishers.getRequired(values, Publishers.URL);
    if (values.get(QUEUE).isEmpty() == values.get(TOPIC).isEmpty()) {
      throw GivewayException.refused(
          "It needs either queue or topic, got queue='%s' and topic='%s'."
              .formatted(values.get(QUEUE), values.get(TOPIC)));
    }
    InitialContextFactory contexts;
    try {
      contexts =
          Class.forName(Publishers.getRequired(values, CONTEXT))
              .asSubclass(InitialContextFactory.class)
              .getConstructor()
              .newInstance();
    } catch (ReflectiveOperationException | ClassCastException e) {
      throw GivewayException.refused(
          values.get(CONTEXT)
              + " is no JNDI context factory on the class path. Name the broker's client jars in GIVEWAY_CLASSPATH.");
    }
    return batch -> {
      ConnectionFactory factory = lookUpConnectionFactory(contexts, values);
      String user = values.get(Publishers.USER);
      try (Connection connection =
          user.isEmpty()
              ? factory.createConnection()
              : factory.createConnection(user, values.get(Publishers.PASSWORD))) {
        sendBatch(connection.createSession(true, Session.SESSION_TRANSACTED), values, batch);
      }
    };
  }

  // JNDI takes a Hashtable, and both the name and the provider are the operator's own.
  @SuppressWarnings({"JdkObsolete", "BanJNDI"})
  private static ConnectionFactory lookUpConnectionFactory(
      InitialContextFactory contexts, Values values) throws NamingException {
    Context context =
        contexts.getInitialContext(
            new Hashtable<>(Map.of(Context.PROVIDER_URL, values.get(Publishers.URL))));
    try {
      return (ConnectionFactory) context.lookup(values.get(FACTORY));
    } finally {
      context.close();
    }
  }

  private static void sendBatch(Session session, Values values, EventBatch batch)
      throws JMSException {
    MessageProducer producer =
        session.createProducer(
            values.get(QUEUE).isEmpty()
                ? session.createTopic(values.get(TOPIC))
                : session.createQueue(values.get(QUEUE)));
    for (Event event : batch.events()) {
      TextMessage message = session.createTextMessage(event.toJson());
      message.setStringProperty("id", event.id());
      message.setStringProperty("batch", batch.id());
      message.setStringProperty("entity", event.entity());
      message.setStringProperty("type", event.type().word());
      // Brokers keep a group's messages in order.
      message.setStringProperty("JMSXGroupID", batch.table());
      producer.send(message);
    }
    session.commit();
  }
}
