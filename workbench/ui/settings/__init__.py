"""The settings panel. A new kind of device adds its tabs to `forms.FORMS`."""
