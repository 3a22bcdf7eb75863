"""From a Word, PDF, Excel or ReqIF file to its companion, and back."""
