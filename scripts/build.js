import { build as buildServer } from 'rolldown';
import { build as buildWeb } from 'vite';
import serverConfig from '../rolldown.config.js';
import { root } from './prepare.js';

process.chdir(root);
const [only] = process.argv.slice(2);
if (only !== 'web') await buildServer(serverConfig);
if (only !== 'server') await buildWeb({ logLevel: 'warn' });
