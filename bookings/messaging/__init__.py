"""What customers are told, by e-mail or SMS. Everything here runs from the outbox."""
